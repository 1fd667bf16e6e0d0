"""What is computed from any world's rules: tables, beliefs, checks and walks."""
