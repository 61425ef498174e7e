"""What a results file holds: settings, schedule, games, rulings and the commitment."""
