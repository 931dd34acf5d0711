"""What both kinds of training data, `drawn` and `images`, share."""
