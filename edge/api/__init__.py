"""What `import affectd` offers to other programs."""
