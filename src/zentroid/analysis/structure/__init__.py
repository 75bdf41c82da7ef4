"""The groups that the data itself holds, whatever method and k are asked for."""
