"""What the HTML report says, as the plain data that the scripts in `assets/` put on the page."""
