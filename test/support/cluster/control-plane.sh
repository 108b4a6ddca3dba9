# The parts of a control plane, whose files go in $CLUSTER_DIR. Sourced by boot.sh and second-control-plane.
: "${API_PORT:=6443}" "${ETCD_PORT:=2379}" "${ETCD_PEER_PORT:=2380}"

start() { "${@:2}" >"$CLUSTER_DIR/$1.log" 2>&1 </dev/null & }

# A test stops the program by the process id in NAME.pid, and keeps it down for as long as NAME.held exists.
keep_running() {
  while true; do
    "${@:2}" &
    echo $! >"$1.pid"
    wait $! || true
    while sleep 0.2 && [[ -e $1.held ]]; do :; done
  done
}

# Only the fault suite kills parts of the control plane.
start_part() { start "$1" ${FOR_FAULTS:+keep_running "$1"} "${@:2}"; }

await() {
  local deadline=$((SECONDS + 120))
  while ((SECONDS < deadline)); do
    "${@:2}" >/dev/null 2>&1 && return
    sleep 0.25
  done
  echo "The cluster's $1 did not come up. Its log ends:" >&2
  tail -n 20 "$CLUSTER_DIR/$1.log" >&2
  exit 1
}

api() { curl -sf --cacert tls.crt -H "Authorization: Bearer $token" "https://127.0.0.1:$API_PORT$1"; }

start_api_server() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=kubernetes \
    -addext "subjectAltName=IP:127.0.0.1,IP:$NODE_IP,IP:10.96.0.1,DNS:kubernetes.default.svc" \
    -keyout tls.key -out tls.crt 2>/dev/null
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=clients \
    -keyout client-ca.key -out client-ca.crt 2>/dev/null
  openssl ecparam -name prime256v1 -genkey -noout -out sa.key
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >tokens.csv
  cat >"$KUBECONFIG" <<YAML
apiVersion: v1
kind: Config
current-context: local
contexts: [{name: local, context: {cluster: local, user: admin}}]
clusters: [{name: local, cluster: {server: "https://127.0.0.1:$API_PORT", certificate-authority-data: "$(base64 -w0 tls.crt)"}}]
users: [{name: admin, user: {token: "$token"}}]
YAML
  cat >audit.yaml <<YAML
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - {level: Metadata, verbs: [create, update, patch, delete, deletecollection]}
  - {level: None, userGroups: ["system:serviceaccounts:kube-system"]}
  - {level: Metadata, userGroups: ["system:serviceaccounts"]}
YAML
  local etcd=http://127.0.0.1:$ETCD_PORT
  start etcd etcd --data-dir etcd --unsafe-no-fsync --quota-backend-bytes 8589934592 \
    --listen-client-urls "$etcd" --advertise-client-urls "$etcd" --listen-peer-urls "http://127.0.0.1:$ETCD_PEER_PORT" \
    --experimental-watch-progress-notify-interval 5s
  start_part apiserver kube-apiserver --etcd-servers="$etcd" --secure-port="$API_PORT" --advertise-address=$NODE_IP \
    ${FOR_FAULTS:+--storage-media-type=application/json} \
    --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv --client-ca-file=client-ca.crt \
    --authorization-mode=Node,RBAC --service-cluster-ip-range=10.96.0.0/16 --allow-privileged \
    --service-account-issuer=https://kubernetes.default.svc \
    --service-account-key-file=sa.key --service-account-signing-key-file=sa.key \
    --enable-admission-plugins=OwnerReferencesPermissionEnforcement --kubelet-preferred-address-types=InternalIP \
    --audit-policy-file=audit.yaml --audit-log-path=audit.log --audit-log-maxsize=10000
}

start_controllers() {
  local client=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 --kube-api-qps=1000 --kube-api-burst=2000)
  start_part controller-manager kube-controller-manager "${client[@]}" --use-service-account-credentials \
    --service-account-private-key-file=sa.key --root-ca-file=tls.crt \
    --flex-volume-plugin-dir="$CLUSTER_DIR/flex"
  start_part scheduler kube-scheduler "${client[@]}"
  # BARE leaves them out, to test the mode for an existing cluster.
  [[ -n ${BARE:-} ]] || start stand-ins env -C "$project" node --import tsx test/support/stand-ins/main.ts
}
