timezone: Europe/Lisbon
extractor: local
