"""What the window shows and does, with no widgets: the map being edited, and what is running."""
