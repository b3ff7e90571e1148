"""Pictures as lists of shapes. The window and the SVG writer both draw from these."""
