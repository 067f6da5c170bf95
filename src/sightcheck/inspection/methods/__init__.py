"""The paper's five methods. Each says what a turn's prompt holds, and what is legal in it."""
