"""Maps, saved runs, CSV and SVG: reading them in and writing them out."""
