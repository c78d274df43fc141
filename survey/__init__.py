"""From a flight to a work list: its photos and videos, their places, the findings, their review and the report."""
