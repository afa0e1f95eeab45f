"""Text, tables and plots that the commands and the screens both show."""
