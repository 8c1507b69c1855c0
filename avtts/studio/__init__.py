"""Recording a voice one sentence at a time: checking takes, keeping them, and building."""
