# docker compose -f deploy/compose.yaml up                    the simulated room
# docker compose -f deploy/compose.yaml --profile robot up    real devices, set up in /etc/attentiond/attentiond.toml
name: attentiond

x-daemon: &daemon
  build: ..
  image: attentiond
  pull_policy: build
  # The bus and the dashboard stay on the host's loopback, and no port is published.
  network_mode: host
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A core dump or a swapped page would put pictures and sound on the disk. Equal limits forbid swap.
  ulimits: { core: 0 }
  mem_limit: 2g
  memswap_limit: 2g
  stop_grace_period: 15s
  logging: { driver: local }

services:
  room:
    <<: *daemon
    # The empty profile is the one in force when none is named, so the room leaves the ports to the robot.
    profiles: ["", room]
    volumes: ["room:/var/lib/attentiond"]

  robot:
    <<: *daemon
    profiles: [robot]
    command: [run, --wait, --config, /etc/attentiond/attentiond.toml]
    restart: unless-stopped
    # A `devices:` list must be there at the start, and misses a replug. These rules follow whatever comes.
    device_cgroup_rules:
      - c 81:* rw # cameras
      - c 116:* rw # sound
      - c 188:* rw # ttyUSB
      - c 166:* rw # ttyACM
    # The host's numbers for video, audio and dialout. These are Debian's, Ubuntu's and Raspberry Pi OS's.
    group_add: ["${VIDEO_GID:-44}", "${AUDIO_GID:-29}", "${DIALOUT_GID:-20}"]
    volumes:
      - robot:/var/lib/attentiond
      - /dev:/dev
      - /etc/attentiond:/etc/attentiond:ro

volumes:
  room:
  robot:
