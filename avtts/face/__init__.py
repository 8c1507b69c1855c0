"""From a timeline to a face plan, and from that to pixels."""
