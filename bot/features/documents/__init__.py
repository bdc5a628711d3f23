"""The team's own ADRs and requirement documents: their index, and Approve and supersede."""
