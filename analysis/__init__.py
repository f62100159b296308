"""From a look to a name. Arrays in, values out."""
