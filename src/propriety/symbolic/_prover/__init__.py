"""The proofs and the search for a witness. `check` puts them in order."""
