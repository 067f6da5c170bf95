"""What the robot knows of a building, from depth, its pose and its collisions alone."""
