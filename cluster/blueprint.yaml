# A Slurm cluster with every A2 machine type, on demand and as Spot VMs, for Google's Cluster Toolkit v1.95.0.
# See docs/google-cloud.md.
blueprint_name: a2solve

# The Toolkit gives each of these to every module that has a setting of its name.
vars:
  project_id: # gcluster deploy --vars project_id=...
  deployment_name: a2solve
  region: us-central1
  zone: us-central1-a
  node_count_dynamic_max: 4 # In each partition. No node exists until a job needs it.
  resume_timeout: 1200 # A new node installs Ansible and formats its SSDs before it joins.
  suspend_timeout: 600 # Slurm reuses a node's name after this, so its VM must be gone. GPU VMs are slow to delete.
  allow_automatic_updates: false

  local_ssds:
    - &ssd0 {device_name: ssd0, disk_type: local-ssd, disk_size_gb: 375, auto_delete: true, boot: false}
    - &ssd1 {<<: *ssd0, device_name: ssd1}
    - &ssd2 {<<: *ssd0, device_name: ssd2}
    - &ssd3 {<<: *ssd0, device_name: ssd3}
    - {<<: *ssd0, device_name: ssd4}
    - {<<: *ssd0, device_name: ssd5}
    - {<<: *ssd0, device_name: ssd6}
    - {<<: *ssd0, device_name: ssd7}

deployment_groups:
  - group: primary
    modules:
      - id: network
        source: modules/network/vpc

      - id: private_access
        source: modules/network/private-service-access
        use: [network]

      - id: home
        source: modules/file-system/filestore
        use: [network, private_access]
        settings: {local_mount: /home, filestore_tier: BASIC_SSD, size_gb: 2560}

      # A new project's default service account may have no roles at all.
      - id: controller_account
        source: modules/project/service-account
        settings:
          name: controller
          project_roles:
            - compute.instanceAdmin.v1
            - iam.serviceAccountUser
            - logging.logWriter
            - monitoring.metricWriter
            - storage.objectViewer

      - id: node_account
        source: modules/project/service-account
        settings:
          name: node
          project_roles: [logging.logWriter, monitoring.metricWriter, storage.objectViewer]

      # The image has no NCCL, no CMake and no C++20 compiler.
      - id: toolchain
        source: modules/scripts/startup-script
        settings:
          runners:
            - type: data
              source: $(ghpc_stage("../environment.yml"))
              destination: /usr/local/share/a2solve/environment.yml
            - type: shell
              source: $(ghpc_stage("install-toolchain"))
              destination: /usr/local/sbin/a2solve-install-toolchain
              args: /usr/local/share/a2solve/environment.yml /home/a2solve-toolchain

      - id: node_setup
        source: modules/scripts/startup-script
        settings:
          local_ssd_filesystem: {mountpoint: /mnt/localssd, fs_type: ext4, permissions: "1777"}
          runners:
            - type: data
              source: $(ghpc_stage("shutdown-hook"))
              destination: /usr/local/sbin/a2solve-shutdown-hook
            - type: data
              source: $(ghpc_stage("a2solve-shutdown.service"))
              destination: /etc/systemd/system/a2solve-shutdown.service
            - type: shell
              destination: enable-shutdown-hook.sh
              content: |
                #!/bin/bash
                set -e
                chmod 755 /usr/local/sbin/a2solve-shutdown-hook
                chmod 644 /etc/systemd/system/a2solve-shutdown.service
                systemctl daemon-reload
                systemctl enable --now a2solve-shutdown.service

      # A nodeset is named by its id, cut to 14 letters and digits. The ultragpu machines come with their SSDs.
      - &nodeset
        id: highgpu1g
        source: community/modules/compute/schedmd-slurm-gcp-v6-nodeset
        use: [network, node_account, node_setup]
        settings: &highgpu1g
          <<: &a2 {bandwidth_tier: gvnic_enabled, enable_placement: true, disk_type: pd-balanced}
          machine_type: a2-highgpu-1g
          additional_disks: [*ssd0]
      - <<: *nodeset
        id: highgpu2g
        settings: &highgpu2g
          <<: *a2
          machine_type: a2-highgpu-2g
          additional_disks: [*ssd0, *ssd1]
      - <<: *nodeset
        id: highgpu4g
        settings: &highgpu4g
          <<: *a2
          machine_type: a2-highgpu-4g
          additional_disks: [*ssd0, *ssd1, *ssd2, *ssd3]
      - <<: *nodeset
        id: highgpu8g
        settings: &highgpu8g
          <<: *a2
          machine_type: a2-highgpu-8g
          additional_disks: $(vars.local_ssds)
          node_conf: &two_sockets {SocketsPerBoard: 2, CoresPerSocket: 24}
      - <<: *nodeset
        id: megagpu16g
        settings: &megagpu16g
          <<: *a2
          machine_type: a2-megagpu-16g
          additional_disks: $(vars.local_ssds)
          node_conf: *two_sockets
      - <<: *nodeset
        id: ultragpu1g
        settings: &ultragpu1g
          <<: *a2
          machine_type: a2-ultragpu-1g
      - <<: *nodeset
        id: ultragpu2g
        settings: &ultragpu2g
          <<: *a2
          machine_type: a2-ultragpu-2g
      - <<: *nodeset
        id: ultragpu4g
        settings: &ultragpu4g
          <<: *a2
          machine_type: a2-ultragpu-4g
      - <<: *nodeset
        id: ultragpu8g
        settings: &ultragpu8g
          <<: *a2
          machine_type: a2-ultragpu-8g
          node_conf: *two_sockets

      # A preempted VM is deleted. If it were only stopped, the controller would start it again, with no job to run.
      - <<: *nodeset
        id: highgpu1gspot
        settings:
          <<: [*highgpu1g, &spot {enable_spot_vm: true, spot_instance_config: {termination_action: DELETE}}]
      - {<<: *nodeset, id: highgpu2gspot, settings: {<<: [*highgpu2g, *spot]}}
      - {<<: *nodeset, id: highgpu4gspot, settings: {<<: [*highgpu4g, *spot]}}
      - {<<: *nodeset, id: highgpu8gspot, settings: {<<: [*highgpu8g, *spot]}}
      - {<<: *nodeset, id: megagpu16gspot, settings: {<<: [*megagpu16g, *spot]}}
      - {<<: *nodeset, id: ultragpu1gspot, settings: {<<: [*ultragpu1g, *spot]}}
      - {<<: *nodeset, id: ultragpu2gspot, settings: {<<: [*ultragpu2g, *spot]}}
      - {<<: *nodeset, id: ultragpu4gspot, settings: {<<: [*ultragpu4g, *spot]}}
      - {<<: *nodeset, id: ultragpu8gspot, settings: {<<: [*ultragpu8g, *spot]}}

      - {<<: *nodeset, id: cpu, settings: {machine_type: n2-standard-4, enable_placement: false}}

      # The default has no GPUs, so a job that names no partition cannot rent one: Slurm refuses it if it asks for any.
      - &partition
        id: p_cpu
        source: community/modules/compute/schedmd-slurm-gcp-v6-partition
        use: [cpu]
        settings: {partition_name: cpu, is_default: true}

      # a2solve-study relies on these names.
      - {<<: *partition, id: p_highgpu1g, use: [highgpu1g], settings: {partition_name: highgpu1g}}
      - {<<: *partition, id: p_highgpu2g, use: [highgpu2g], settings: {partition_name: highgpu2g}}
      - {<<: *partition, id: p_highgpu4g, use: [highgpu4g], settings: {partition_name: highgpu4g}}
      - {<<: *partition, id: p_highgpu8g, use: [highgpu8g], settings: {partition_name: highgpu8g}}
      - {<<: *partition, id: p_megagpu16g, use: [megagpu16g], settings: {partition_name: megagpu16g}}
      - {<<: *partition, id: p_ultragpu1g, use: [ultragpu1g], settings: {partition_name: ultragpu1g}}
      - {<<: *partition, id: p_ultragpu2g, use: [ultragpu2g], settings: {partition_name: ultragpu2g}}
      - {<<: *partition, id: p_ultragpu4g, use: [ultragpu4g], settings: {partition_name: ultragpu4g}}
      - {<<: *partition, id: p_ultragpu8g, use: [ultragpu8g], settings: {partition_name: ultragpu8g}}
      - {<<: *partition, id: p_highgpu1gspot, use: [highgpu1gspot], settings: {partition_name: highgpu1gspot}}
      - {<<: *partition, id: p_highgpu2gspot, use: [highgpu2gspot], settings: {partition_name: highgpu2gspot}}
      - {<<: *partition, id: p_highgpu4gspot, use: [highgpu4gspot], settings: {partition_name: highgpu4gspot}}
      - {<<: *partition, id: p_highgpu8gspot, use: [highgpu8gspot], settings: {partition_name: highgpu8gspot}}
      - {<<: *partition, id: p_megagpu16gspot, use: [megagpu16gspot], settings: {partition_name: megagpu16gspot}}
      - {<<: *partition, id: p_ultragpu1gspot, use: [ultragpu1gspot], settings: {partition_name: ultragpu1gspot}}
      - {<<: *partition, id: p_ultragpu2gspot, use: [ultragpu2gspot], settings: {partition_name: ultragpu2gspot}}
      - {<<: *partition, id: p_ultragpu4gspot, use: [ultragpu4gspot], settings: {partition_name: ultragpu4gspot}}
      - {<<: *partition, id: p_ultragpu8gspot, use: [ultragpu8gspot], settings: {partition_name: ultragpu8gspot}}

      - id: login
        source: community/modules/scheduler/schedmd-slurm-gcp-v6-login
        use: [network, node_account]
        settings: {machine_type: n2-standard-4}

      - id: controller
        source: community/modules/scheduler/schedmd-slurm-gcp-v6-controller
        use: [
          network, controller_account, home, login, p_cpu,
          p_highgpu1g, p_highgpu2g, p_highgpu4g, p_highgpu8g, p_megagpu16g,
          p_ultragpu1g, p_ultragpu2g, p_ultragpu4g, p_ultragpu8g,
          p_highgpu1gspot, p_highgpu2gspot, p_highgpu4gspot, p_highgpu8gspot, p_megagpu16gspot,
          p_ultragpu1gspot, p_ultragpu2gspot, p_ultragpu4gspot, p_ultragpu8gspot,
        ]
        settings:
          machine_type: n2-standard-2
          enable_slurm_auth: true
          login_startup_script: $(toolchain.startup_script)
          login_startup_scripts_timeout: 3600
          compute_startup_scripts_timeout: 900
