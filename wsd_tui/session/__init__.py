"""What runs behind the annotator's screens: the session, its worker and the guided start."""
