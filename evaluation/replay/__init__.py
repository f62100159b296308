"""`reidweb replay`: recorded days through the whole of a site's reasoning, with no running site."""
