run kubernetes-python client.py "$namespace"
