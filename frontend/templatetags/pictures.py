from django import template
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from care.models import Track

register = template.Library()


@register.simple_tag
def picture(track: Track | None, colour: bool = False) -> str:
    """A sighting's silhouette, which opens its page. A board has a hundred, and an included template is slow."""
    if not track or (track.best_look is None and track.blanked):
        return mark_safe('<span class="picture blank"></span>')
    page, name = f"/sightings/{track.id}/", f"Sighting {track}"
    if track.best_look is None:
        return format_html('<a class="picture blank" href="{}" title="{}">No picture</a>', page, name)
    source = f"{page}picture.png?look={track.best_look}{'&colour' if colour else ''}"
    return format_html('<a class="picture" href="{}"><img src="{}" alt="{}" loading="lazy"></a>', page, source, name)
