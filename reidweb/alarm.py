"""The process that watches for faults and sends alerts out."""

import django

if __name__ == "__main__":
    django.setup()
    from care.alerts.alarm import Alarm

    Alarm().run()
