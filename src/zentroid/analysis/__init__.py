"""From a table to one frozen result: audit, judgement and profiles."""
