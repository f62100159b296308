from datetime import datetime

from django import template
from django.utils import timezone

from care.alerts.notices import when

register = template.Library()
register.filter(when)


@register.filter(expects_localtime=True)
def zone(moment: datetime) -> str:
    """Django's own format leaves it out in the hour that comes twice, where it matters most."""
    return f"{moment:%Z}"


@register.filter
def ago(moment: datetime) -> str:
    seconds = int((timezone.now() - moment).total_seconds())
    minutes, hours = seconds // 60, seconds // 3600
    if seconds < 10:
        return "just now"
    if seconds < 60:
        return f"{seconds // 10 * 10} s ago"
    if minutes < 60:
        return f"{minutes} min ago"
    return f"{hours} h {minutes % 60} min ago" if hours < 48 else f"{hours // 24} days ago"
