// Cryptonite on Azure Container Apps, over a storage account that only its managed identity can write to.
//
//   cryptonite serve --data first-key    # only to make a key: stop it, and back up first-key/service-key
//   az deployment group create -g GROUP -f deploy/azure/main.bicep -p image=IMAGE serviceKey=@first-key/service-key
//   az containerapp exec -g GROUP -n cryptonite --command 'cat /data/setup-invitation'

@description('An image built from deploy/Dockerfile.')
param image string

@description('The contents of a service-key file. Every instance signs receipts with it.')
@secure()
param serviceKey string

@description('The login server of a private Azure registry. Give the identity AcrPull on it.')
param registry string = ''

@description('Whether clients fetch ciphertext straight from Blob Storage.')
param directDownloads bool = true

@minValue(1)
param maxReplicas int = 5

@minLength(2)
@maxLength(32)
param name string = 'cryptonite'

param location string = resourceGroup().location

var port = 7420
var storageName = 'files'

// Storage Blob Data Contributor, which can also sign download URLs, and Storage Table Data Contributor.
var roles = ['ba92f5b4-2d11-453d-a403-e96b0029c9fe', '0a9a7e1f-b9d0-4cc4-a60d-0319b160aaa3']

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: name
  location: location
}

resource account 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'cryptonite${uniqueString(resourceGroup().id, name)}'
  location: location
  kind: 'StorageV2'
  sku: { name: 'Standard_ZRS' }
  properties: {
    allowBlobPublicAccess: false
    allowSharedKeyAccess: false
    minimumTlsVersion: 'TLS1_2'
    supportsHttpsTrafficOnly: true
  }

  // Soft delete and versioning stay off: either would keep what a purge erases.
  resource blobs 'blobServices' = {
    name: 'default'

    resource container 'containers' = {
      name: storageName
    }
  }

  resource tables 'tableServices' = {
    name: 'default'

    resource table 'tables' = {
      name: storageName
    }
  }
}

resource grants 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for role in roles: {
    name: guid(account.id, identity.id, role)
    scope: account
    properties: {
      principalId: identity.properties.principalId
      principalType: 'ServicePrincipal'
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', role)
    }
  }
]

resource logs 'Microsoft.OperationalInsights/workspaces@2023-09-01' = {
  name: '${name}-logs'
  location: location
  properties: {
    sku: { name: 'PerGB2018' }
    retentionInDays: 30
  }
}

resource apps 'Microsoft.App/managedEnvironments@2024-03-01' = {
  name: name
  location: location
  properties: {
    appLogsConfiguration: {
      destination: 'log-analytics'
      logAnalyticsConfiguration: { customerId: logs.properties.customerId, sharedKey: logs.listKeys().primarySharedKey }
    }
  }
}

var publicUrl = 'https://${name}.${apps.properties.defaultDomain}'

resource service 'Microsoft.App/containerApps@2024-03-01' = {
  name: name
  location: location
  dependsOn: [grants]
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: { '${identity.id}': {} }
  }
  properties: {
    environmentId: apps.id
    configuration: {
      ingress: { external: true, targetPort: port, transport: 'http', allowInsecure: false }
      registries: empty(registry) ? [] : [{ server: registry, identity: identity.id }]
      secrets: [{ name: 'service-key', value: serviceKey }]
    }
    template: {
      terminationGracePeriodSeconds: 30
      containers: [
        {
          name: 'cryptonite'
          image: image
          // The data folder holds only a replica, which a new instance rebuilds from the logs.
          args: concat(
            ['serve', '--data', '/data', '--storage', 'azure:${storageName}', '--public-url', publicUrl],
            ['--listen', 'http://0.0.0.0:${port}', '--behind-proxy'],
            directDownloads ? [] : ['--no-direct-downloads']
          )
          env: [
            { name: 'CRYPTONITE_SERVICE_KEY', secretRef: 'service-key' }
            { name: 'CRYPTONITE_AZURE_ACCOUNT', value: account.name }
            { name: 'AZURE_CLIENT_ID', value: identity.properties.clientId }
            { name: 'AZURE_TOKEN_CREDENTIALS', value: 'ManagedIdentityCredential' }
          ]
          resources: { cpu: 1, memory: '2Gi' }
          probes: [
            { type: 'Startup', httpGet: { path: '/livez', port: port }, periodSeconds: 10, failureThreshold: 10 }
            { type: 'Liveness', httpGet: { path: '/livez', port: port }, timeoutSeconds: 5 }
            { type: 'Readiness', httpGet: { path: '/healthz', port: port }, timeoutSeconds: 10 }
          ]
        }
      ]
      scale: {
        minReplicas: 1
        maxReplicas: maxReplicas
        rules: [{ name: 'requests', http: { metadata: { concurrentRequests: '100' } } }]
      }
    }
  }
}

output url string = publicUrl
output storageAccount string = account.name
output identityPrincipalId string = identity.properties.principalId
