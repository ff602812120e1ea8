"""What an adapted plan says of the weeks so far, the goal and the changes."""
