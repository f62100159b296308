"""Settings, servers and commands: what joins the other packages into one product."""
