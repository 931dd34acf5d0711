"""The way one page takes, which joins the other packages' steps."""
