# A site on Nomad, as docs/clusters.md describes: one task group for each group of cameras.

variable "image" {
  type = string
}

variable "groups" {
  description = "MHz and MB, by group. These suit a few cameras."
  type        = map(object({ cpu = number, memory = number }))
  default = {
    north = { cpu = 1000, memory = 1024 }
    south = { cpu = 1000, memory = 1024 }
  }
}

job "egret" {
  dynamic "group" {
    for_each = var.groups
    labels   = [group.key]

    content {
      # The same folder on every client. Each group keeps to groups/NAME in it.
      volume "storage" {
        type   = "host"
        source = "egret"
      }

      # A client that loses only the servers goes on watching, and keeps the storage locked. Its
      # replacement is refused by that lock, and so must keep trying.
      restart {
        attempts = 6
        interval = "1m"
        delay    = "10s"
        mode     = "delay"
      }

      reschedule {
        delay          = "5s"
        delay_function = "exponential"
        max_delay      = "1m"
        unlimited      = true
      }

      network {
        port "http" {}
      }

      service {
        name     = "egret"
        provider = "nomad"
        port     = "http"
        tags     = [group.key]

        check {
          type     = "http"
          path     = "/healthz"
          interval = "10s"
          timeout  = "5s"

          check_restart {
            limit = 3
            grace = "1m"
          }
        }
      }

      task "egret" {
        driver = "docker"

        config {
          image = var.image
          args = [
            "serve", "--config", "${NOMAD_SECRETS_DIR}/site.conf",
            "--group", group.key, "--listen", "${NOMAD_ADDR_http}",
          ]
          network_mode    = "host"
          readonly_rootfs = true
          cap_drop        = ["all"]
          security_opt    = ["no-new-privileges"]

          # The image's own check asks another port.
          healthchecks {
            disable = true
          }
        }

        volume_mount {
          volume      = "storage"
          destination = "/var/lib/egret"
        }

        # Each file is an item of the job's variable or the group's, which a task may read with no
        # policy. Changing one reloads egret.
        dynamic "template" {
          for_each = {
            "site.conf"             = ["egret", "site"]
            "token"                 = ["egret", "token"]
            "read-token"            = ["egret", "read_token"]
            "broker-password"       = ["egret", "broker_password"]
            "${group.key}.conf"     = ["egret/${group.key}", "cameras"]
            "${group.key}-password" = ["egret/${group.key}", "password"]
          }

          content {
            destination   = "secrets/${template.key}"
            data          = "{{ with nomadVar \"nomad/jobs/${template.value[0]}\" }}{{ .${template.value[1]} }}{{ end }}"
            uid           = 847
            gid           = 847
            perms         = "0400"
            change_mode   = "signal"
            change_signal = "SIGHUP"

            # Otherwise a missing item becomes the text "<no value>", which anyone could guess.
            error_on_missing_key = true
          }
        }

        resources {
          cpu    = group.value.cpu
          memory = group.value.memory
        }
      }
    }
  }
}
