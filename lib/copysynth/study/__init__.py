"""The study file, the kinds of study, and how a user asks for one."""
