"""What a column's name, values, neighbours and declarations show. `audit.roles` weighs it."""
