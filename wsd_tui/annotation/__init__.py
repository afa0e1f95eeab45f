"""What people say: labels, sense edits, teams, merging copies, and exports."""
