from care.models.alerts import Alert
from care.models.cameras import Boot, Camera, Exit
from care.models.people import Description, Resident, Template, User
from care.models.site import Site
from care.models.tracks import Look, Position, Track

__all__ = [
    "Alert",
    "Boot",
    "Camera",
    "Description",
    "Exit",
    "Look",
    "Position",
    "Resident",
    "Site",
    "Template",
    "Track",
    "User",
]
