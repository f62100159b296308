"""Everyday names for the colours of clothes."""

import colorsys

HUES = ((15, "red"), (40, "orange"), (68, "yellow"), (170, "green"), (255, "blue"), (300, "purple"), (340, "pink"))
COLOUR_WORDS = ("black", "grey", "white", "beige", "brown", *(word for _, word in HUES))
# What a camera's cast or a dim room may make of each, so that a search for one does not miss it.
MISTAKEN_FOR = {
    "black": ("grey", "blue", "brown"),
    "grey": ("black", "white", "beige"),
    "white": ("grey", "beige"),
    "beige": ("white", "brown", "grey", "yellow"),
    "brown": ("beige", "orange", "black", "red"),
    "red": ("pink", "brown", "orange"),
    "orange": ("red", "brown", "yellow"),
    "yellow": ("beige", "orange"),
    "green": (),
    "blue": ("black", "purple"),
    "purple": ("blue", "pink"),
    "pink": ("red", "purple"),
}


def colour_word(red: int, green: int, blue: int) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(red / 255, green / 255, blue / 255)
    if value < 0.14 or saturation < 0.16 or saturation * value < 0.07:
        return "black" if value < 0.25 else "grey" if value < 0.72 else "white"
    word = next((word for limit, word in HUES if 360 * hue < limit), "red")
    if word in ("orange", "yellow") and (value < 0.55 or saturation < 0.42):
        return "brown" if value < 0.55 else "beige"
    return "pink" if word == "red" and saturation < 0.45 and value > 0.6 else word
