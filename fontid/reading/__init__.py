"""From paths to pages of RGB pixels."""
