"""The appearance method of Satta, Pala, Fumera and Roli (VISAPP 2013)."""
