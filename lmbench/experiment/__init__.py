"""From what a user asked for to stored records."""
