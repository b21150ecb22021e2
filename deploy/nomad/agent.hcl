# For every Nomad agent of a fleet, beside the file that says where the agent is: see docs/fleet.md.

# By default Nomad asks its maker for updates, probes clouds' metadata services, and looks for Consul and Vault.
disable_update_check = true

consul {
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
}

client {
  options = {
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
    "driver.allowlist"     = "raw_exec"
  }
}

plugin "raw_exec" {
  config {
    enabled = true
  }
}

# Packing matches onto the fewest nodes would make their ticks compete.
server {
  default_scheduler_config {
    scheduler_algorithm = "spread"
  }
}
