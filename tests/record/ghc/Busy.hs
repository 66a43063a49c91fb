-- Four threads churn the heap with transactions, exceptions and weak pointers, and take 100 snapshots among them.
module Main (main) where

import Control.Concurrent
import Control.Exception (evaluate, finally)
import Control.Monad (forM, forM_, replicateM_, void, when)
import Data.IORef
import Foreign.StablePtr (newStablePtr)
import GHC.Conc
import qualified Holdfast

churn :: TVar [Integer] -> Int -> IO ()
churn shared step = do
  let numbers = scanl (+) 0 [1 .. fromIntegral (200 + step)]
  victim <- forkIO (void (evaluate (sum (map (^ (20 :: Int)) numbers))))
  cell <- newIORef numbers
  _ <- mkWeakIORef cell (atomically (writeTVar shared []))
  atomically (readTVar shared >>= \old -> writeTVar shared $! take 50 old ++ numbers)
  yield
  when (even step) (killThread victim)

main :: IO ()
main = do
  anchor <- evaluate (reverse [1000 .. 10999 :: Int])
  _ <- newStablePtr =<< newIORef anchor
  shared <- newTVarIO []
  finished <- forM [0 .. 3] $ \capability -> do
    done <- newEmptyMVar
    let work = replicateM_ 25 (forM_ [1 .. 20] (churn shared) >> Holdfast.snapshot "busy")
    _ <- forkOn capability (work `finally` putMVar done ())
    pure done
  mapM_ takeMVar finished
  putStrLn "done"
