# The real node, for boot.sh: registry, containerd, kubelet, kube-proxy and DNS.

mount_cgroups() {
  local name hierarchies
  if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
    umount /sys/fs/cgroup
    mount -t cgroup2 none /sys/fs/cgroup
    for name in $(</sys/fs/cgroup/cgroup.controllers); do echo "+$name" >/sys/fs/cgroup/cgroup.subtree_control; done
    return
  fi
  hierarchies=$(ls /sys/fs/cgroup)
  mount -t tmpfs none /sys/fs/cgroup
  for name in $hierarchies; do
    mkdir "/sys/fs/cgroup/$name"
    case $name in
      unified) mount -t cgroup2 none /sys/fs/cgroup/unified ;;
      systemd) mount -t cgroup -o none,name=systemd none /sys/fs/cgroup/systemd ;;
      *) mount -t cgroup -o "$name" none "/sys/fs/cgroup/$name" ;;
    esac
  done
}

isolate_node() {
  local setting file
  mount --make-rshared /
  mount_cgroups
  mount -t tmpfs none /run
  mount -t tmpfs none /var/lib
  mkdir var-log
  mount --bind var-log /var/log
  # The kubelet rewrites these machine-wide settings at start; it gets private files instead.
  for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
    file=$(mktemp)
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
  done
}

serve_registry() {
  cat >"$1.yaml" <<YAML
version: 0.1
storage: {filesystem: {rootdirectory: $CLUSTER_DIR/$1}, delete: {enabled: true}}
http: {addr: "$2"}
${3:-}
YAML
  start "$1" docker-registry serve "$1.yaml"
  await "$1" curl -s "http://$2/v2/"
}

start_private_registry() {
  cp -al registry private-registry
  perl -e 'print "tester:", crypt("test-password", q($2b$04$) . "." x 22), "\n"' >htpasswd
  serve_registry private-registry "$PRIVATE_REGISTRY" "auth: {htpasswd: {realm: test, path: $CLUSTER_DIR/htpasswd}}"
}

# Compressing Node's layer takes longer than starting the cluster, so the registry's files are cached whole.
start_registry() {
  local cached draft
  cached=$IMAGE_CACHE/$({ cat "$here"/{publish-images,host-image} && node --version; } | sha256sum | cut -c1-16)
  [[ -d $cached ]] && cp -r "$cached" registry
  serve_registry registry "$REGISTRY"
  [[ -d $cached ]] && return
  publish-images >images.log 2>&1 || { cat images.log >&2 && exit 1; }
  mkdir -p "$IMAGE_CACHE"
  find "$IMAGE_CACHE" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +
  draft=$(mktemp -d -p "$IMAGE_CACHE")
  cp -r registry/. "$draft"
  mv -T "$draft" "$cached" 2>/dev/null || rm -rf "$draft"
}

start_runtime() {
  mkdir cni
  cat >cni/10-bridge.conflist <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [
  {"type": "bridge", "bridge": "cni0", "hairpinMode": true, "ipam": {"type": "host-local",
    "ranges": [[{"subnet": "10.200.0.0/16", "gateway": "$NODE_IP"}]], "routes": [{"dst": "0.0.0.0/0", "gw": "$NODE_IP"}]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
JSON
  cat >containerd.toml <<TOML
version = 2
root = "$CLUSTER_DIR/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$REGISTRY/pause:latest"
restrict_oom_score_adj = true # lowering it takes CAP_SYS_RESOURCE, which a sandboxed root may lack
disable_apparmor = true
cni = {bin_dir = "$DEBIAN_ROOT/usr/lib/cni", conf_dir = "$CLUSTER_DIR/cni"}
registry.mirrors."*".endpoint = ["http://$REGISTRY"]
registry.mirrors."docker.io".endpoint = ["http://$REGISTRY"]
registry.mirrors."$PRIVATE_REGISTRY".endpoint = ["http://$PRIVATE_REGISTRY"]
TOML
  start containerd keep_running containerd containerd --config containerd.toml
  start_registry
  start_private_registry
}

start_node() {
  cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: 0
maxPods: 500
registryPullQPS: 0
serializeImagePulls: false
nodeStatusUpdateFrequency: 2s
resolvConf: ""
clusterDNS: [$NODE_IP]
clusterDomain: cluster.local
volumePluginDir: $CLUSTER_DIR/flex
evictionHard: {memory.available: 1Mi}
imageGCHighThresholdPercent: 100
YAML
  cat >Corefile <<COREFILE
cluster.local {
  bind $NODE_IP
  errors
  kubernetes {
    kubeconfig $KUBECONFIG local
    ttl 1
  }
}
COREFILE
  start kubelet kubelet --config kubelet.yaml --kubeconfig "$KUBECONFIG" --node-ip "$NODE_IP"
  start proxy kube-proxy --kubeconfig "$KUBECONFIG" --cluster-cidr 10.200.0.0/16 --oom-score-adj 0 --conntrack-max-per-core 0
  start dns coredns -conf Corefile
}

node_is_ready() {
  api /api/v1/nodes/node-0 | jq -e '(.spec.taints | not) and any(.status.conditions[]; .type == "Ready" and .status == "True")'
}
