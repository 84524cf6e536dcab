"""What the stores on local files share."""
