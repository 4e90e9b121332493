"""A course as a folder of static pages, which play runs that were computed in advance."""
