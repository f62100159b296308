from care.models.access import ApiToken, AuditEntry, User
from care.models.alerts import Alert
from care.models.cameras import Boot, Camera, Door, Gap
from care.models.deliveries import Channel, Delivery, Device
from care.models.doors import Lingering, Opening, Passage
from care.models.erasures import Erasure
from care.models.outings import Outing
from care.models.people import Description, Resident, Template, Upload
from care.models.questions import Answer, Question
from care.models.site import Hold, Site
from care.models.submissions import Submission
from care.models.tracks import Look, Position, Track

__all__ = [
    "Alert",
    "Answer",
    "ApiToken",
    "AuditEntry",
    "Boot",
    "Camera",
    "Channel",
    "Delivery",
    "Description",
    "Device",
    "Door",
    "Erasure",
    "Gap",
    "Hold",
    "Lingering",
    "Look",
    "Opening",
    "Outing",
    "Passage",
    "Position",
    "Question",
    "Resident",
    "Site",
    "Submission",
    "Template",
    "Track",
    "Upload",
    "User",
]
