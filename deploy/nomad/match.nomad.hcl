# One match for each dispatch, on any node: see docs/fleet.md.

variable "program" {
  default = "/usr/bin/orrery"
}

variable "scenarios" {
  description = "The folder of the scenarios that a dispatch may name"
  default     = "/usr/share/orrery/scenarios"
}

variable "logs" {
  description = "A folder on every node that the agent's user can write to"
  default     = "/var/lib/orrery-matches"
}

variable "empty_seconds" {
  description = "How long a match lasts with no player, from its start too"
  default     = 60
}

variable "drain_seconds" {
  description = "How long players may stay in a match that is stopped; over 25 needs a higher max_kill_timeout"
  default     = 25
}

job "orrery-match" {
  type = "batch"

  parameterized {
    # The match's own secret, so that a token for one match opens no other.
    payload       = "required"
    meta_optional = ["scenario"]
  }

  meta {
    scenario = "default"
  }

  group "match" {
    network {
      # Nomad reserves a port's number for TCP and UDP alike.
      port "game" {}
      port "admin" {}
    }

    # A restart keeps the node, the ports and the log, so players resume.
    restart {
      attempts = 5
      interval = "5m"
      delay    = "1s"
      mode     = "fail"
    }

    # Another node has neither the log nor the address that the players know.
    reschedule {
      attempts  = 0
      unlimited = false
    }

    task "serve" {
      driver       = "raw_exec"
      kill_signal  = "SIGTERM"
      kill_timeout = "${var.drain_seconds + 5}s"

      dispatch_payload {
        file = "secret"
      }

      config {
        command = var.program
        args = [
          "serve", "${var.scenarios}/${NOMAD_META_scenario}.json",
          "--listen", "${NOMAD_ADDR_game}",
          "--datagrams",
          "--admin-listen", "${NOMAD_ADDR_admin}",
          "--secret-file", "${NOMAD_TASK_DIR}/secret",
          "--record", "${var.logs}/${NOMAD_ALLOC_ID}.log.zst", "--resume-or-start",
          "--exit-when-empty", "${var.empty_seconds}",
          "--drain", "${var.drain_seconds}",
          "--grace", "30",
          "--no-create-on-join", "--room-threads", "1",
          "--log-format", "json",
        ]
      }

      service {
        name     = "orrery-match"
        provider = "nomad"
        port     = "game"

        check {
          type     = "http"
          port     = "admin"
          path     = "/healthz"
          interval = "2s"
          timeout  = "2s"

          check_restart {
            limit = 3
            grace = "10s"
          }
        }
      }

      resources {
        cpu    = 250
        memory = 256
      }
    }
  }
}
