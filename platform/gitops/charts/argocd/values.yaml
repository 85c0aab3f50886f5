image: <REGISTRY>/argocd:v3.1.0
redisImage: <REGISTRY>/redis:7.2
url: https://argocd.<DOMAIN>
# Seconds between sync waves, in which other controllers act on the last one.
syncWaveDelay: 1
