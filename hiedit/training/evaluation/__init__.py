"""`hiedit evaluate`: asks systems to edit held-out faces, and measures what comes back."""
