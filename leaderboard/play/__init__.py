"""An agent learning in view: `show` paces the run, and a window or a GIF presents its dashboard."""
