"""From sightings on photos to the strings and the damage that are really there."""
