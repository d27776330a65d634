"""Human control: what a person sees of the agent's work, and how they steer it."""
