"""Evidence in, who it is out: the first guess, the matcher, the resolver, strangers and enrolment."""
