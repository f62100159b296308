from care.models.access import ApiToken, AuditEntry, User
from care.models.alerts import Alert, Crossing
from care.models.cameras import Boot, Camera, Exit, Gap
from care.models.deliveries import Channel, Delivery, Device
from care.models.people import Description, Resident, Template, Upload
from care.models.site import Hold, Site
from care.models.tracks import Look, Position, Track

__all__ = [
    "Alert",
    "ApiToken",
    "AuditEntry",
    "Boot",
    "Camera",
    "Channel",
    "Crossing",
    "Delivery",
    "Description",
    "Device",
    "Exit",
    "Gap",
    "Hold",
    "Look",
    "Position",
    "Resident",
    "Site",
    "Template",
    "Track",
    "Upload",
    "User",
]
