"""The volume method of Cosar, Coppola and Bellotto (VISAPP 2017)."""
