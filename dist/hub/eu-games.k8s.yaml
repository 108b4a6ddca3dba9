apiVersion: shardkit.dev/v1alpha1
kind: ServerTemplate
metadata:
  name: survival
  namespace: default
spec:
  description: A survival world for up to 40 players.
  service:
    spec:
      ports:
        - name: game
          port: 25565
          protocol: TCP
      type: ClusterIP
  set:
    spec:
      gameServerTemplate:
        metadata:
          annotations:
            cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: tmp-game
        reclaimPolicy: Delete
        spec:
          automountServiceAccountToken: false
          containers:
            - env:
                - name: HOME
                  value: /tmp
              image: registry.example.com/survival:2.1
              name: game
              ports:
                - containerPort: 25565
                  name: game
                  protocol: TCP
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 1000
                runAsNonRoot: true
                runAsUser: 1000
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - mountPath: /tmp
                  name: tmp-game
                - mountPath: /data
                  name: data
          enableServiceLinks: false
          securityContext:
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
          volumes:
            - emptyDir: {}
              name: tmp-game
        volumeClaimTemplates:
          - metadata:
              name: data
            spec:
              accessModes:
                - ReadWriteOnce
              resources:
                requests:
                  storage: 20Gi
      network:
        networkConf:
          - name: PortProtocols
            value: 25565/TCP
        networkType: Kubernetes-NodePort
      replicas: 1
      shardkit:
        defaultPullPolicy: ByTag
        onKill: Replace
        protection:
          maintaining: false
          maxWaitSeconds: 3600
      updateStrategy:
        rollingUpdate:
          podUpdatePolicy: InPlaceIfPossible
  settings:
    - default: Welcome
      env: MOTD
      name: motd
      type: text
    - choices:
        - easy
        - normal
        - hard
      default: normal
      env: DIFFICULTY
      name: difficulty
      type: choice
    - default: "10"
      env: MAX_PLAYERS
      max: 40
      min: 2
      name: maxPlayers
      type: integer
